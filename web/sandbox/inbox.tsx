import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { type Channel, CHANNEL_LABELS, CHANNELS } from "../ui/channels.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Badge, Empty, Loaded } from "../ui/states.tsx";
import { dateTime, Time } from "../ui/time.tsx";
import { type Message, readMessages } from "./messages.tsx";
import styles from "./sandbox.module.css";

const PAGE = 12;
const FILTERS = [
  { value: undefined, label: "All" },
  ...CHANNELS.map((value) => ({ value, label: CHANNEL_LABELS[value] })),
];

export function Inbox() {
  const [channel, setChannel] = useState<Channel>();
  const [most, setMost] = useState(PAGE);
  const [opened, setOpened] = useState<Message>();
  const inbox = useQuery({
    queryKey: ["public", "sandbox", "inbox"],
    queryFn: readMessages,
    select: (messages) => messages.filter((each) => !channel || each.channel === channel),
    refetchInterval: 1000,
    structuralSharing: false,
  });
  return (
    <Card title="Inbox" lead="The demo creator's webhooks, and every mail and text to anyone.">
      <Segmented label="Show" options={FILTERS} value={channel} onChange={setChannel} />
      <Loaded query={inbox}>
        {(messages) => (
          <>
            {messages.length === 0 && <Empty title="Nothing yet">Send a tip to fill it.</Empty>}
            <ul className={`plain-list ${styles.messages}`}>
              {messages.slice(0, most).map((message) => (
                <Row key={message.key} message={message} onOpen={() => setOpened(message)} />
              ))}
            </ul>
            {messages.length > most && (
              <Button onClick={() => setMost(most + PAGE)}>Show older</Button>
            )}
          </>
        )}
      </Loaded>
      {opened && (
        <Dialog
          wide
          title={opened.channel === "webhook" ? opened.title : CHANNEL_LABELS[opened.channel]}
          onClose={() => setOpened(undefined)}
        >
          <p className="muted small">
            {opened.note} · {dateTime(opened.receivedAt)}
          </p>
          {opened.content}
        </Dialog>
      )}
    </Card>
  );
}

function Row({ message, onOpen }: { message: Message; onOpen: () => void }) {
  const { channel, title, note, receivedAt } = message;
  return (
    <li>
      <button type="button" className={styles.message} onClick={onOpen}>
        <Badge>{CHANNEL_LABELS[channel]}</Badge>
        <strong>{title}</strong>
        <span className="muted small">
          <Time at={receivedAt} />
        </span>
        <span className="muted small">{note}</span>
      </button>
    </li>
  );
}
