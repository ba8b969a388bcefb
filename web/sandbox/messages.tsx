import type { ReactNode } from "react";
import { answer, api } from "../api/client.ts";
import type { Channel } from "../ui/channels.ts";
import styles from "./sandbox.module.css";

/** Whatever reached the inbox. */
export interface Message {
  key: string;
  channel: Channel;
  title: string;
  note: string;
  receivedAt: string;
  content: ReactNode;
}

/** Newest first. */
export async function readMessages(): Promise<Message[]> {
  const { webhooks, mails, texts } = await answer(api.GET("/api/v1/sandbox/inbox"));
  const messages = [
    ...webhooks.map(({ number, type, to, verified, receivedAt, body }): Message => {
      const note = `To ${to} · ${verified ? "Both signatures verified" : "A signature is wrong"}`;
      const content = <pre>{JSON.stringify(body, null, 2)}</pre>;
      return { key: String(number), channel: "webhook", title: type, note, receivedAt, content };
    }),
    ...mails.map(({ id, subject, to, receivedAt }): Message => {
      const content = (
        <iframe
          title="The mail"
          className={styles.mail}
          src={`/api/v1/sandbox/mails/${id}`}
          sandbox="allow-popups allow-popups-to-escape-sandbox"
        />
      );
      return { key: id, channel: "email", title: subject, note: `To ${to}`, receivedAt, content };
    }),
    ...texts.map(({ sid, body, to, receivedAt }): Message => {
      const content = <pre>{body}</pre>;
      return { key: sid, channel: "sms", title: body, note: `To ${to}`, receivedAt, content };
    }),
  ];
  return messages.sort((a, b) => b.receivedAt.localeCompare(a.receivedAt));
}
