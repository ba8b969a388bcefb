import { useQuery } from "@tanstack/react-query";
import { count } from "../../src/platform/words.ts";
import { answer, api } from "../api/client.ts";
import { Card } from "../ui/card.tsx";
import { Loaded } from "../ui/states.tsx";
import { dateTime } from "../ui/time.tsx";
import styles from "./invoices.module.css";
import { about, type Own } from "./queries.ts";

export function Digest({ address }: Own) {
  const preview = useQuery({
    queryKey: ["invoices", "digest"],
    queryFn: () => answer(api.GET("/api/invoices/digest/preview/{address}", about(address))),
    staleTime: 0,
    refetchInterval: 5000,
  });
  return (
    <Card title="Your next digest">
      <Loaded query={preview}>
        {({ digestEnabled, pendingCount, dueAt, latest }) =>
          dueAt ? (
            <>
              <p className="muted">
                {count(pendingCount, "update goes", "updates go")} out on {dateTime(dueAt)}.
                {pendingCount > latest.length && ` It lists the latest ${latest.length}.`}
              </p>
              <ul className={`plain-list ${styles.rows}`}>
                {latest.map((message, index) => (
                  <li key={index}>{message}</li>
                ))}
              </ul>
            </>
          ) : (
            <p className="muted">
              {digestEnabled
                ? "Nothing has gathered yet. An empty digest is not sent."
                : "Choose daily or weekly above to get one message in place of many."}
            </p>
          )
        }
      </Loaded>
    </Card>
  );
}
