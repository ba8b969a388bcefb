import { NavLink } from "../ui/nav.tsx";
import styles from "./dashboard.module.css";
import { useUnreadCount } from "./notifications/unread.ts";

export function Menu() {
  const unread = useUnreadCount();
  return (
    <nav className={styles.menu} aria-label="Dashboard">
      <NavLink href="/dashboard" exact>
        Overview
      </NavLink>
      <NavLink href="/dashboard/tips">Tips</NavLink>
      <NavLink href="/dashboard/earnings">Earnings</NavLink>
      <NavLink href="/dashboard/members">Members</NavLink>
      <NavLink href="/dashboard/notifications">
        Notifications
        {unread > 0 && (
          <span className={styles.count}>
            {unread > 99 ? "99+" : unread}
            <span className="visually-hidden"> unread</span>
          </span>
        )}
      </NavLink>
      <NavLink href="/dashboard/overlay">Overlay</NavLink>
      <NavLink href="/dashboard/webhooks">Webhooks</NavLink>
      <NavLink href="/dashboard/keys">API keys</NavLink>
      <NavLink href="/dashboard/settings">Settings</NavLink>
    </nav>
  );
}
