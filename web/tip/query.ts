import { queryOptions } from "@tanstack/react-query";
import { type Answer, answer, api } from "../api/client.ts";
import { queries } from "../api/queries.ts";
import { slugIn } from "../ui/slug-field.tsx";

export type TipPageData = Answer<"/api/v1/resolve/{slug}">;
export type Creator = TipPageData["creator"];

export function tipPageQuery(typed: string) {
  const slug = slugIn(typed);
  return queryOptions({
    queryKey: ["public", "page", slug],
    queryFn: () =>
      answer(
        api.GET("/api/v1/resolve/{slug}", {
          params: { path: { slug }, query: { anyJar: "true" } },
        }),
      ),
  });
}

/** A page can stay open for days, in which time its jar can change hands. */
export async function confirmJar({ slug, jarId }: Creator): Promise<void> {
  const { creator } = await queries.query({
    ...tipPageQuery(slug),
    staleTime: 0,
    networkMode: "always",
  });
  if (creator.jar.status !== "verified" || creator.jarId !== jarId) {
    throw new Error("This jar has changed since the page was opened. Nothing was sent.");
  }
}
