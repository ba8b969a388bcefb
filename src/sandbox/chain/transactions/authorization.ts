import { randomBytes } from "node:crypto";
import {
  Address,
  buildAuthorizationEntryPreimage,
  hash,
  inspectAuthEntry,
  Keypair,
  xdr,
} from "@stellar/stellar-sdk";
import { HostError } from "../contract.ts";
import { none } from "../sc-values.ts";
import type { ChainState } from "../state.ts";
import type { CallRequest } from "./request.ts";

/** The entry that a simulation hands back, for `address` to sign unless it is the source. */
export function entryToSign(call: CallRequest, address: string): xdr.SorobanAuthorizationEntry {
  const credentials =
    address === call.source
      ? xdr.SorobanCredentials.sorobanCredentialsSourceAccount()
      : xdr.SorobanCredentials.sorobanCredentialsAddress(
          new xdr.SorobanAddressCredentials({
            address: new Address(address).toScAddress(),
            nonce: randomBytes(8).readBigInt64BE(),
            signatureExpirationLedger: 0,
            signature: none(),
          }),
        );
  const rootInvocation = new xdr.SorobanAuthorizedInvocation({
    function: authorizedFunction(call),
    subInvocations: [],
  });
  return new xdr.SorobanAuthorizationEntry({ credentials, rootInvocation });
}

/** Throws unless each authorizer has consented to this very call. Returns the nonces that it uses up. */
export function checkConsent(
  chain: ChainState,
  call: CallRequest,
  authorizers: string[],
): string[] {
  const called = authorizedFunction(call).toXdr("base64");
  const entries = call.auth.filter(
    ({ rootInvocation }) => rootInvocation.function.toXdr("base64") === called,
  );
  return authorizers.flatMap((address) => {
    const entry = entries.find(
      (each) => (inspectAuthEntry(each).address ?? call.source) === address,
    );
    if (!entry) throw unauthorized(address);
    const { nonce } = inspectAuthEntry(entry);
    if (nonce === null) return [];
    if (!isSignedBy(chain, entry, address)) throw unauthorized(address);
    const used = `${address} ${nonce}`;
    if (chain.queue.usedNonces.has(used)) {
      throw new HostError("Auth, ExistingValue", `nonce already exists for address ${address}`);
    }
    return [used];
  });
}

function isSignedBy(
  { passphrase, openLedger }: ChainState,
  entry: xdr.SorobanAuthorizationEntry,
  address: string,
): boolean {
  const { signatureExpirationLedger: validUntil, signers } = inspectAuthEntry(entry);
  const signed = signers[0]?.signatures?.find(({ publicKey }) => publicKey === address);
  if (!signed || validUntil === null || validUntil < openLedger) return false;
  const payload = hash(buildAuthorizationEntryPreimage(entry, validUntil, passphrase).toXdr());
  return Keypair.fromPublicKey(address).verify(payload, signed.signature);
}

function authorizedFunction({ encoded }: CallRequest): xdr.SorobanAuthorizedFunction {
  return xdr.SorobanAuthorizedFunction.sorobanAuthorizedFunctionTypeContractFn(encoded);
}

function unauthorized(address: string): HostError {
  return new HostError("Auth, InvalidAction", `Unauthorized function call for address ${address}`);
}
