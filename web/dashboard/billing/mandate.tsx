import { useQuery } from "@tanstack/react-query";
import { money } from "../../../src/platform/words.ts";
import { answer, api } from "../../api/client.ts";
import { refresh } from "../../api/queries.ts";
import { ConfirmButton } from "../../ui/confirm.tsx";
import { CopyButton, CopyField } from "../../ui/copy.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Facts } from "../../ui/facts.tsx";
import { PAGE_SIZE, Paged } from "../../ui/paged.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { dateTime } from "../../ui/time.tsx";
import { Wallet } from "../wallet.tsx";
import { LeftoverSchedule } from "./leftover-schedule.tsx";
import { causeOf, type Charge, type Mandate, price, Status } from "./terms.tsx";

const CHARGE_COLUMNS: Column<Charge>[] = [
  { header: "Amount", cell: ({ amountRaw }) => money(amountRaw) },
  {
    header: "Status",
    cell: (charge) => (
      <>
        <Status of={charge} /> {causeOf(charge)}
      </>
    ),
  },
  { header: "Due", cell: ({ dueAt }) => (dueAt ? dateTime(dueAt) : "–") },
  { header: "Payer", cell: ({ payer }) => (payer ? <Wallet address={payer} /> : "–") },
  {
    header: "Transaction",
    align: "end",
    cell: ({ txSignature: hash }) => (hash ? <CopyButton text={hash} label="Copy hash" /> : "–"),
  },
];

export function MandateDialog(props: { id: string; own: string; onClose: () => void }) {
  const { id, own, onClose } = props;
  const query = useQuery({
    queryKey: ["billing", "mandate", id],
    queryFn: () => answer(api.GET("/v1/mandates/{id}", { params: { path: { id } } })),
    staleTime: 0,
  });
  return (
    <Dialog title={query.data ? price(query.data) : "Details"} wide onClose={onClose}>
      <Loaded query={query}>{(mandate) => <Details mandate={mandate} own={own} />}</Loaded>
    </Dialog>
  );
}

function Details({ mandate, own }: { mandate: Mandate; own: string }) {
  const { id, status, payer, scheduleId, endsAt, allowanceExpiresAt, metadata } = mandate;
  const isOpen = status === "pending" || status === "active";
  const load = (cursor?: string) =>
    answer(
      api.GET("/v1/charges", { params: { query: { mandateId: id, cursor, limit: PAGE_SIZE } } }),
    );
  return (
    <>
      <Facts
        of={{
          Status: <Status of={mandate} />,
          Payer: payer && <Wallet address={payer} />,
          For: mandate.description,
          Opened: dateTime(mandate.createdAt),
          Ends: endsAt && dateTime(endsAt),
          "Most charges": mandate.maxCharges,
          "Allowance ends": isOpen && allowanceExpiresAt && dateTime(allowanceExpiresAt),
          ID: <code>{id}</code>,
        }}
      />
      {Object.keys(metadata).length > 0 && <pre>{JSON.stringify(metadata, null, 2)}</pre>}
      {status === "pending" && <CopyField label="Checkout link" text={mandate.checkoutUrl} />}
      {!isOpen && scheduleId !== null && <LeftoverSchedule id={scheduleId} own={own} />}
      <h3>Charges</h3>
      {/* By status too, so that an ended mandate never shows a charge that is still to come. */}
      <Paged queryKey={["billing", "charges", id, status]} load={load}>
        {(charges) => (
          <Table
            label="Charges"
            columns={CHARGE_COLUMNS}
            rows={charges}
            rowKey={(charge) => charge.id}
            empty={<p className="muted">Nothing has been charged.</p>}
          />
        )}
      </Paged>
      {isOpen && <Cancel mandate={mandate} />}
    </>
  );
}

function Cancel({ mandate: { id, periodLedgers } }: { mandate: Mandate }) {
  const kind = periodLedgers === null ? "order" : "membership";
  async function cancel() {
    try {
      await api.POST("/v1/mandates/{id}/cancel", { params: { path: { id } } });
    } finally {
      // It may have been paid since the dialog was opened, or the answer may have been lost.
      await refresh("billing");
    }
  }
  return (
    <div className="row">
      <ConfirmButton
        label={`Cancel ${kind}`}
        title={`Cancel this ${kind}?`}
        action="Yes, cancel it"
        onConfirm={cancel}
      >
        <p>We collect nothing more for it, and nothing is refunded. This cannot be undone.</p>
      </ConfirmButton>
    </div>
  );
}
