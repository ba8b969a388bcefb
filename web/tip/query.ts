import { queryOptions } from "@tanstack/react-query";
import { type Answer, answer, api } from "../api/client.ts";

export type TipPageData = Answer<"/api/v1/resolve/{slug}">;
export type Creator = TipPageData["creator"];

/** `Alice` and `@alice` are the same page. */
export function tipPageQuery(typed: string) {
  const slug = typed.toLowerCase().replace(/^(@|%40)/, "");
  return queryOptions({
    queryKey: ["public", "page", slug],
    queryFn: () => answer(api.GET("/api/v1/resolve/{slug}", { params: { path: { slug } } })),
  });
}

export function nameOf({ displayName, slug }: Creator): string {
  return displayName ?? `@${slug}`;
}
