import { useState } from "react";
import { config } from "../app/config.ts";
import { savedStore, useStore } from "../app/store.ts";
import { AmountField } from "../money/amount-field.tsx";
import { amountIn } from "../money/amount.ts";
import { Stage, testAlert, useAlerts } from "../overlay/alerts.tsx";
import {
  DEFAULT_SECONDS,
  type OverlayOptions,
  POSITIONS,
  wordsIn,
  writeOptions,
} from "../overlay/options.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CopyField } from "../ui/copy.tsx";
import { Checkbox, Field, Select, TextArea } from "../ui/field.tsx";
import { Notice } from "../ui/states.tsx";
import styles from "./dashboard.module.css";
import { Section } from "./section.tsx";

const DURATIONS = [3, 5, DEFAULT_SECONDS, 12, 20];
const POSITION_NAMES = { top: "Top", center: "Centre", bottom: "Bottom" };

type Draft = Omit<OverlayOptions, "minimum" | "blocked"> & { minimum: string; blocked: string };

const BLANK: Draft = {
  minimum: "",
  blocked: "",
  seconds: DEFAULT_SECONDS,
  position: "top",
  test: false,
};
const saved = savedStore<Draft>("overlay");

export function OverlayBuilder({ slug }: { slug: string }) {
  const draft = useStore(saved) ?? BLANK;
  const edit = (change: Partial<Draft>) => saved.set({ ...draft, ...change });
  const minimum = /^[\s$0.,]*$/.test(draft.minimum) ? 0n : amountIn(draft.minimum);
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
            value={draft.seconds}
            onChange={({ target }) => edit({ seconds: Number(target.value) })}
          >
            {DURATIONS.map((seconds) => (
              <option key={seconds} value={seconds}>
                {seconds} seconds
              </option>
            ))}
          </Select>
          <Select
            label="Position"
            value={draft.position}
            onChange={({ target }) => edit({ position: POSITIONS[target.selectedIndex] })}
          >
            {POSITIONS.map((position) => (
              <option key={position} value={position}>
                {POSITION_NAMES[position]}
              </option>
            ))}
          </Select>
        </div>
        <TextArea
          label="Blocked words"
          hint="Separate words or phrases with commas. A tip that has one shows without its message."
          rows={2}
          maxLength={1500}
          value={draft.blocked}
          onChange={({ target }) => edit({ blocked: target.value })}
        />
        <Checkbox
          label="Play a test alert whenever the overlay loads"
          checked={draft.test}
          onChange={({ target }) => edit({ test: target.checked })}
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
      </Card>
      <Preview options={options} />
    </Section>
  );
}

function Preview({ options }: { options: OverlayOptions }) {
  const [message, setMessage] = useState("Love the stream!");
  const alerts = useAlerts(options.seconds);
  const play = () => alerts.add(testAlert(options, message));
  return (
    <Card title="Preview" actions={<Button onClick={play}>Play a test alert</Button>}>
      <div className={styles.preview}>
        <Stage alerts={alerts} options={options} />
      </div>
      <Field
        label="Test message"
        value={message}
        onChange={({ target }) => setMessage(target.value)}
      />
    </Card>
  );
}
