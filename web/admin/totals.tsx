import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { figure } from "../../src/platform/words.ts";
import { api } from "../api/client.ts";
import { Stat } from "../ui/card.tsx";
import { Loaded } from "../ui/states.tsx";
import styles from "./admin.module.css";
import { asOperator, watched } from "./operator.ts";

function wait(milliseconds: number | null): string {
  if (milliseconds === null) return "None";
  const minutes = Math.floor(milliseconds / 60_000);
  return minutes < 120 ? `${minutes} min` : `${figure(Math.floor(minutes / 60))} h`;
}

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
            <Stat label="In the queue" value={count("pending")} />
            <Stat label="Longest wait" value={wait(counts.oldestPendingAgeMs)} />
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
