import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { duration, figure } from "../../src/platform/words.ts";
import { api } from "../api/client.ts";
import { Stat } from "../ui/card.tsx";
import { Loaded } from "../ui/states.tsx";
import styles from "./admin.module.css";
import { asOperator, watched } from "./operator.ts";

export function Totals() {
  const summary = useQuery({
    ...watched,
    queryKey: ["admin", "summary"],
    queryFn: () => asOperator((headers) => api.GET("/api/admin/deliveries/summary", { headers })),
  });
  return (
    <Loaded query={summary}>
      {({ estimated, ...counts }) => {
        const count = (status: "pending" | "delivered" | "failed") =>
          (estimated.includes(status) ? "≈ " : "") + figure(counts[status]);
        return (
          <div className={`grid ${styles.totals}`}>
            <Stat
              label="In the queue"
              value={count("pending")}
              note={counts.pending > 0 && <Link href="/admin/waiting">See what waits</Link>}
            />
            <Stat
              label="Longest wait"
              value={
                counts.oldestPendingAgeMs === null ? "None" : duration(counts.oldestPendingAgeMs)
              }
            />
            <Stat label="Delivered" value={count("delivered")} />
            <Stat
              label="Failed"
              value={count("failed")}
              note={counts.failed > 0 && <Link href="/admin/failed">Review them</Link>}
            />
          </div>
        );
      }}
    </Loaded>
  );
}
