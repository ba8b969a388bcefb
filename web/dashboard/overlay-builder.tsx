import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client.ts";
import { config } from "../app/config.ts";
import { savedStore, useStore } from "../app/store.ts";
import { AmountField } from "../money/amount-field.tsx";
import { amountIn, isBlankOrZero } from "../money/amount.ts";
import { DEFAULT_SECONDS, type OverlayOptions, wordsIn, writeOptions } from "../overlay/options.ts";
import { Stage, testAlert } from "../overlay/stage.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CopyField } from "../ui/copy.tsx";
import { Field, Form, Select, TextArea } from "../ui/field.tsx";
import { Save } from "../ui/save.tsx";
import { Notice } from "../ui/states.tsx";
import styles from "./dashboard.module.css";
import { Section } from "./section.tsx";

const DURATIONS = [3, 5, DEFAULT_SECONDS, 12, 20].map((value) => ({
  value,
  label: `${value} seconds`,
}));
const POSITIONS = [
  { value: "top", label: "Top" },
  { value: "center", label: "Centre" },
  { value: "bottom", label: "Bottom" },
] as const;

type Draft = Omit<OverlayOptions, "minimum" | "blocked"> & { minimum: string; blocked: string };

const BLANK: Draft = {
  minimum: "",
  blocked: "",
  seconds: DEFAULT_SECONDS,
  position: "top",
};
const saved = savedStore<Draft>("overlay");

export function OverlayBuilder({ slug }: { slug: string }) {
  const draft = useStore(saved) ?? BLANK;
  const edit = (change: Partial<Draft>) => saved.set({ ...draft, ...change });
  const minimum = isBlankOrZero(draft.minimum) ? 0n : amountIn(draft.minimum);
  const options = { ...draft, minimum: minimum ?? 0n, blocked: wordsIn(draft.blocked) };
  return (
    <Section title="Stream overlay" lead="Shows each tip on your stream, as it arrives.">
      <Card title="Alerts">
        <div className="grid">
          <AmountField
            label="Minimum amount"
            placeholder="Any"
            value={draft.minimum}
            onChange={(text) => edit({ minimum: text })}
          />
          <Select
            label="Show each for"
            options={DURATIONS}
            value={draft.seconds}
            onChange={(seconds) => edit({ seconds })}
          />
          <Select
            label="Position"
            options={POSITIONS}
            value={draft.position}
            onChange={(position) => edit({ position })}
          />
        </div>
        <TextArea
          label="Blocked words"
          hint="Separate words or phrases with commas. A tip that has one shows without its message."
          rows={2}
          maxLength={1500}
          value={draft.blocked}
          onChange={({ target }) => edit({ blocked: target.value })}
        />
      </Card>
      <Card
        title="Add it to OBS"
        lead="Add a Browser source, 800 by 600, with this link. The link holds your choices, so paste it again after a change."
      >
        {minimum === undefined ? (
          <Notice tone="warning">Correct the minimum amount to get your link.</Notice>
        ) : (
          <CopyField
            label="Overlay link"
            text={`${config.appUrl}/overlay/${slug}${writeOptions(options)}`}
          />
        )}
        <TestOnAir />
      </Card>
      <Preview options={options} />
    </Section>
  );
}

function TestOnAir() {
  const testing = useMutation({ mutationFn: () => api.POST("/api/v1/overlay/test") });
  return (
    <Form onSubmit={testing.mutate}>
      <Save label="Send a test alert" saving={testing} done="Sent to every open overlay" />
    </Form>
  );
}

function Preview({ options }: { options: OverlayOptions }) {
  const [message, setMessage] = useState("Love the stream!");
  const [turn, setTurn] = useState(0);
  const play = () => setTurn(turn + 1);
  const onAir = turn > 0 ? { alert: testAlert(options, message), turn } : undefined;
  return (
    <Card title="Preview" actions={<Button onClick={play}>Play it here</Button>}>
      <div className={styles.preview}>
        <Stage onAir={onAir} options={options} />
      </div>
      <Field
        label="Test message"
        value={message}
        onChange={({ target }) => setMessage(target.value)}
      />
    </Card>
  );
}
