import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useLocation } from "wouter";
import { answer, api } from "../api/client.ts";
import { NavLink } from "../ui/nav.tsx";
import styles from "./dashboard.module.css";

export function useUnreadCount(): number {
  const { data } = useQuery({
    queryKey: ["notifications", "unread"],
    queryFn: () => answer(api.GET("/api/v1/notifications", { params: { query: { limit: 1 } } })),
  });
  return data?.unreadCount ?? 0;
}

export function Menu() {
  const unread = useUnreadCount();
  const [path] = useLocation();
  const ref = useRef<HTMLElement>(null);
  // On a phone the menu is a row that scrolls.
  useEffect(() => {
    const current = ref.current?.querySelector<HTMLElement>("[aria-current]");
    if (current) ref.current?.scrollTo({ left: current.offsetLeft - current.offsetWidth });
  }, [path]);
  return (
    <nav ref={ref} className={styles.menu} aria-label="Dashboard">
      <NavLink href="/dashboard" exact>
        Overview
      </NavLink>
      <NavLink href="/dashboard/tips">Tips</NavLink>
      <NavLink href="/dashboard/earnings">Earnings</NavLink>
      <NavLink href="/dashboard/members">Members and orders</NavLink>
      <NavLink href="/dashboard/notifications">
        Notifications
        {unread > 0 && (
          <span className={styles.count}>
            {unread > 99 ? "99+" : unread}
            <span className="visually-hidden"> unread</span>
          </span>
        )}
      </NavLink>
      <NavLink href="/dashboard/overlay">Stream overlay</NavLink>
      <NavLink href="/dashboard/webhooks">Webhooks</NavLink>
      <NavLink href="/dashboard/keys">API keys</NavLink>
      <NavLink href="/dashboard/settings">Settings</NavLink>
    </nav>
  );
}
