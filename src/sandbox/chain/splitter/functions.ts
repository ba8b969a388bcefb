import type { xdr } from "@stellar/stellar-sdk";
import type { Contract, ContractFunctions, EmittedEvent, Host } from "../contract.ts";
import * as argument from "../sc-arguments.ts";
import { address, bool, i128, none, u32, u64, u128 } from "../sc-values.ts";
import type { Deployment } from "./deployment.ts";
import type { Escrow } from "./escrow.ts";
import { type Generation, isAtLeast } from "./generation.ts";
import type { Jars } from "./jars.ts";
import * as layouts from "./layouts.ts";
import type { Schedules } from "./schedules.ts";
import type { Split } from "./shares.ts";
import type { Tips } from "./tips.ts";

interface Parts extends Deployment {
  jars: Jars;
  tips: Tips;
  escrow: Escrow;
  schedules: Schedules;
}

/** The contract's views, by their names on chain. */
export function splitterReads(parts: Parts): Contract["reads"] {
  const { generation, token, fee, jars, tips, escrow, schedules } = parts;
  return offeredBy<Contract["reads"]>(generation, {
    A: {
      get_token: () => address(token.contractId),
      get_jar: (jarId) => layouts.jarView(generation, jars.get(argument.text(jarId))),
    },
    B: {
      get_admin: () => address(fee.payee),
      jar_exists: (jarId) => bool(jars.table.get(argument.text(jarId)) !== undefined),
    },
    v2: {
      version: () => u32(generation === "v2" ? 2 : 14),
      get_tip_count: () => u64(tips.count.value),
      get_recurring: (id) => layouts.scheduleView(schedules.get(argument.u128(id))),
      get_held: (recipient) => i128(escrow.heldFor(argument.address(recipient))),
    },
    latest: {
      get_held: (recipient, heldToken) =>
        i128(escrow.heldFor(argument.address(recipient), argument.address(heldToken))),
    },
  });
}

/** The functions that a signed transaction can call, and whose consent each needs. */
export function splitterCalls(parts: Parts): ContractFunctions {
  const { generation, jars, tips, escrow, schedules } = parts;
  const ownJar = (host: Host, value: xdr.ScVal): string => {
    const jarId = argument.text(value);
    host.requireAuth(jars.get(jarId).owner);
    return jarId;
  };
  return offeredBy<ContractFunctions>(generation, {
    A: {
      create_jar(host, owner, jarId, splits) {
        const jar = { owner: signer(host, owner), splits: splitList(splits) };
        return done(host, jars.create(argument.text(jarId), jar));
      },
      update_splits: (host, jarId, splits) =>
        done(host, jars.updateSplits(ownJar(host, jarId), splitList(splits))),
      tip(host, from, jarId, amount, message) {
        const tip = { jarId: argument.text(jarId), ...payment(amount, message) };
        host.emit(tips.pay(signer(host, from), tip));
        return isAtLeast(generation, "v2") ? u64(tips.count.value) : none();
      },
    },
    B: {
      transfer_jar_ownership: (host, jarId, newOwner) =>
        done(host, jars.transfer(ownJar(host, jarId), argument.address(newOwner))),
    },
    v2: {
      withdraw_held: (host, recipient) => done(host, escrow.withdraw(signer(host, recipient))),
      rename_jar: (host, jarId, newJarId) =>
        done(host, jars.rename(ownJar(host, jarId), argument.text(newJarId))),
      create_recurring(host, supporter, jarId, amount, periodLedgers, message) {
        const { id, events } = schedules.create({
          supporter: signer(host, supporter),
          jarId: argument.text(jarId),
          periodLedgers: argument.u32(periodLedgers),
          ...payment(amount, message),
        });
        host.emit(events);
        return u128(id);
      },
      collect_recurring: (host, id) => done(host, schedules.collect(argument.u128(id))),
      cancel_recurring(host, id) {
        const { supporter } = schedules.get(argument.u128(id));
        host.requireAuth(supporter);
        return done(host, schedules.cancel(argument.u128(id), supporter));
      },
    },
    latest: {
      withdraw_held: (host, recipient, token) =>
        done(host, escrow.withdraw(signer(host, recipient), argument.address(token))),
      delete_jar: (host, jarId) => done(host, jars.delete(ownJar(host, jarId))),
      update_recurring(host, id, amount, message) {
        host.requireAuth(schedules.get(argument.u128(id)).supporter);
        return done(host, schedules.update(argument.u128(id), payment(amount, message)));
      },
      cancel_recurring: (host, caller, id) =>
        done(host, schedules.cancel(argument.u128(id), signer(host, caller))),
    },
  });
}

/** A generation has its own functions and the earlier ones. A later one replaces its namesake. */
function offeredBy<Functions extends object>(
  generation: Generation,
  added: Partial<Record<Generation, Functions>>,
): Functions {
  const offered = Object.entries(added).filter(([first]) =>
    isAtLeast(generation, first as Generation),
  );
  return Object.assign({}, ...offered.map(([, functions]) => functions)) as Functions;
}

function signer(host: Host, value: xdr.ScVal): string {
  const party = argument.address(value);
  host.requireAuth(party);
  return party;
}

function done(host: Host, events: EmittedEvent[]): xdr.ScVal {
  host.emit(events);
  return none();
}

function payment(amount: xdr.ScVal, message: xdr.ScVal): { amount: bigint; message: Uint8Array } {
  return { amount: argument.i128(amount), message: argument.rawText(message) };
}

function splitList(value: xdr.ScVal): Split[] {
  return argument
    .vec(value)
    .map(argument.struct)
    .map(({ to, bps }) => ({ to: argument.address(to), bps: argument.u32(bps) }));
}
