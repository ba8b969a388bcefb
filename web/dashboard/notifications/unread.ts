import { useQuery } from "@tanstack/react-query";
import { answer, api } from "../../api/client.ts";

export function useUnreadCount(): number {
  const { data } = useQuery({
    queryKey: ["notifications", "unread"],
    queryFn: () => answer(api.GET("/api/v1/notifications", { params: { query: { limit: 1 } } })),
  });
  return data?.unreadCount ?? 0;
}
