import { useState } from "react";
import { useLocation } from "wouter";
import { answer, api } from "../api/client.ts";
import { fieldError } from "../api/error.ts";
import { refresh } from "../api/queries.ts";
import { isUnseen, useNewSecret } from "../api/use-new-secret.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Checkbox, Field, Form, TextArea } from "../ui/field.tsx";
import { Save } from "../ui/save.tsx";
import { Secret } from "../ui/secret.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { useEdit } from "../ui/use-edit.ts";
import { at, ENDPOINT, ENDPOINTS, type EventType, once, type Webhook } from "./queries.ts";
import styles from "./webhooks.module.css";
import { capitalized, displayUrl, productsOf } from "./wording.tsx";

type Format = Webhook["format"];

const URL_FIELDS = {
  json: { placeholder: "https://example.com/webhooks", hint: "A public https address." },
  discord: {
    placeholder: "https://discord.com/api/webhooks/…",
    hint: "In Discord: Edit Channel, Integrations, Webhooks, Copy Webhook URL.",
  },
  slack: {
    placeholder: "https://hooks.slack.com/services/…",
    hint: "In your Slack app: Incoming Webhooks, Add New Webhook.",
  },
};

const FORMATS = [
  { value: "json", label: "My server" },
  { value: "discord", label: "Discord" },
  { value: "slack", label: "Slack" },
] as const;

/** A form's contents, as they are typed. */
interface Values {
  url: string;
  events: string[];
  /** Null leaves the stored ones as they are. */
  headers: string | null;
  ordered: boolean;
  batchSize: string;
}

function bodyOf({ url, events, headers, ordered, batchSize }: Partial<Values>) {
  if (events?.length === 0) throw new Error("Choose at least one event.");
  return {
    url,
    // Which types there are depends on the server's products, so it alone can check them.
    events: events as never,
    headers: typeof headers === "string" ? parseHeaders(headers) : undefined,
    ordered,
    batchSize: batchSize === undefined ? undefined : parseBatchSize(batchSize),
  };
}

function parseHeaders(text: string): Record<string, string> {
  const headers = new Map<string, string>();
  for (const line of text.split("\n").filter((each) => each.trim() !== "")) {
    const [, name, value] = /^\s*([^:]+):(.*)/.exec(line) ?? [];
    if (!name || value === undefined) throw new Error("Write each header as Name: value.");
    if (headers.has(name)) throw new Error(`The header ${name} is given twice.`);
    headers.set(name, value);
  }
  return Object.fromEntries(headers);
}

function parseBatchSize(text: string): number | null {
  const digits = text.replace(/[\s,]/g, "");
  if (!/^\d*$/.test(digits)) throw new Error("The batch size must be a whole number.");
  return digits === "" ? null : Number(digits);
}

/** Tips in other tokens come unasked from anyone, so they are only for those who tick them. */
const usualTypes = (types: EventType[], product: string) =>
  types
    .filter((each) => each.product === product && each.type !== "tip.received_other_token")
    .map(({ type }) => type);

const offeredFor = (format: Format, types: EventType[]) =>
  types.filter(({ chat }) => chat || format === "json");

const among = (types: EventType[], events: string[]) =>
  events.filter((event) => types.some(({ type }) => type === event));

interface AddProps {
  webhooks: Webhook[];
  types: EventType[];
  product: string;
}

/** The request outlives its dialog, so the secret is shown even if that was closed meanwhile. */
export function AddButton({ webhooks, types, product }: AddProps) {
  const [, navigate] = useLocation();
  const [isAsking, setAsking] = useState(false);
  const [format, setFormat] = useState<Format>("json");
  const [values, setValues] = useState<Values>({
    url: "",
    events: usualTypes(types, product),
    headers: "",
    ordered: false,
    batchSize: "",
  });
  const change = (changes: Partial<Values>) => setValues({ ...values, ...changes });
  const url = values.url.trim();
  // Each address has its own key, so an unanswered request for one excuses no twin of another.
  const purpose = `add webhook ${URL.canParse(url) ? displayUrl(url) : ""}`;
  const events = among(offeredFor(format, types), values.events);

  const adding = useNewSecret(purpose, async (typed: Values, key) => {
    // A server's URL that turns out to be a chat's is recognised by the API.
    const body =
      format === "json" ? { ...bodyOf(typed), url } : { ...bodyOf({ events }), url, format };
    const added = await answer(api.POST(ENDPOINTS, { params: once(key), body }));
    await refresh("webhooks");
    // A chat checks no signature, so its secret is of no use.
    if (added.format !== "json") navigate(`/${added.id}`);
    return added;
  });

  // A twin may be the work of a request whose answer was lost, and whose secret is still owed.
  const isTwin =
    !isUnseen(purpose) &&
    webhooks.some((each) => each.url === url && each.events.some((type) => events.includes(type)));

  const added = adding.data;
  return (
    <>
      <Button variant="primary" busy={adding.isPending} onClick={() => setAsking(true)}>
        Add a webhook
      </Button>
      {added?.format === "json" && (
        <Secret
          name="signing secret"
          text={added.secret}
          onClose={() => navigate(`/${added.id}`)}
        />
      )}
      {isAsking && !added && (
        <Dialog title="Add a webhook" onClose={() => setAsking(false)}>
          <Form onSubmit={() => isTwin || adding.request(values)}>
            <Segmented label="Send to" options={FORMATS} value={format} onChange={setFormat} />
            <Field
              label="URL"
              type="url"
              autoComplete="off"
              {...URL_FIELDS[format]}
              value={values.url}
              onChange={({ target }) => change({ url: target.value })}
              error={isTwin ? "You have this webhook already." : fieldError(adding.error, "url")}
            />
            <Events types={offeredFor(format, types)} {...{ values, change }} />
            {format === "json" && <Options {...{ values, change }} />}
            <Save label="Add" saving={adding} fields={["url"]} />
          </Form>
        </Dialog>
      )}
    </>
  );
}

interface EditProps {
  webhook: Webhook;
  types: EventType[];
  onClose: () => void;
}

export function EditDialog({ webhook, types, onClose }: EditProps) {
  const { id, url, format, ordered, batchSize, headerNames } = webhook;
  const stored: Values = {
    url,
    events: among(types, webhook.events),
    headers: headerNames.length > 0 ? null : "",
    ordered,
    batchSize: String(batchSize ?? ""),
  };
  const edit = useEdit(stored, async (changes) => {
    await api.PATCH(ENDPOINT, { ...at(id), body: bodyOf(changes) });
    await refresh("webhooks");
    onClose();
  });
  const fields = {
    values: edit.values,
    change: (changes: Partial<Values>) => edit.change(changes),
  };
  return (
    <Dialog title="Edit the webhook" onClose={onClose}>
      <Form onSubmit={edit.submit}>
        <Field
          label="URL"
          type="url"
          autoComplete="off"
          hint="Events that are waiting go to the new address. The secret stays."
          value={edit.values.url}
          onChange={({ target }) => edit.change({ url: target.value })}
          error={fieldError(edit.saving.error, "url")}
        />
        <Events types={offeredFor(format, types)} {...fields} />
        {format === "json" && <Options {...fields} stored={webhook} />}
        <Save label="Save" saving={edit.saving} fields={["url"]} />
      </Form>
    </Dialog>
  );
}

interface FieldsProps {
  values: Values;
  change: (changes: Partial<Values>) => void;
}

/** A product's types show once it is ticked. */
function Events({ types, values: { events }, change }: FieldsProps & { types: EventType[] }) {
  const add = (some: string[]) => change({ events: [...events, ...some] });
  const remove = (some: string[]) =>
    change({ events: events.filter((type) => !some.includes(type)) });
  return (
    <fieldset className="choices">
      <legend>Events</legend>
      {productsOf(types).map((product) => {
        const own = types.filter((each) => each.product === product).map(({ type }) => type);
        const isTaken = own.some((type) => events.includes(type));
        return (
          <div key={product}>
            <Checkbox
              label={capitalized(product)}
              checked={isTaken}
              onChange={() => (isTaken ? remove(own) : add(usualTypes(types, product)))}
            />
            {isTaken && (
              <div className={styles.types}>
                {own.map((type) => (
                  <Checkbox
                    key={type}
                    label={type}
                    checked={events.includes(type)}
                    onChange={({ target }) => (target.checked ? add : remove)([type])}
                  />
                ))}
              </div>
            )}
          </div>
        );
      })}
    </fieldset>
  );
}

function Options({ values, change, stored }: FieldsProps & { stored?: Webhook }) {
  const names = stored?.headerNames.join(", ");
  return (
    <details
      className={styles.options}
      open={Boolean(names) || stored?.ordered || Boolean(stored?.batchSize)}
    >
      <summary>Headers, order and batches</summary>
      <div className="stack">
        {names && (
          <Checkbox
            label={`Replace or remove its headers (${names})`}
            checked={values.headers !== null}
            onChange={({ target }) => change({ headers: target.checked ? "" : null })}
          />
        )}
        {values.headers !== null && (
          <TextArea
            label="Headers"
            placeholder="Authorization: Bearer …"
            autoComplete="off"
            spellCheck={false}
            hint="One a line. They are stored encrypted, and not shown again."
            value={values.headers}
            onChange={({ target }) => change({ headers: target.value })}
          />
        )}
        <Checkbox
          label="Send in order: a failure holds back the events after it"
          checked={values.ordered}
          onChange={({ target }) => change({ ordered: target.checked })}
        />
        <Field
          label="Batch size"
          inputMode="numeric"
          autoComplete="off"
          hint="Up to 1,000 events in one request. Leave it empty to send each by itself."
          value={values.batchSize}
          onChange={({ target }) => change({ batchSize: target.value })}
        />
      </div>
    </details>
  );
}
