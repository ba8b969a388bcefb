import { type QueryKey, useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { ErrorNotice, Loaded } from "./states.tsx";

export const PAGE_SIZE = 25;

export interface Rows<Row> {
  data: Row[];
  nextCursor: string | null;
}

/** For the lists that page by offset, which then serves as the cursor. */
export function byOffset<Row>(data: Row[], cursor = "0"): Rows<Row> {
  return { data, nextCursor: data.length < PAGE_SIZE ? null : String(Number(cursor) + PAGE_SIZE) };
}

interface PagedProps<Row> {
  queryKey: QueryKey;
  load: (cursor?: string) => Promise<Rows<Row>>;
  refetchInterval?: number;
  children: (rows: Row[]) => ReactNode;
}

export function Paged<Row>({ queryKey, load, refetchInterval, children }: PagedProps<Row>) {
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => load(pageParam),
    // A list that is polled is also read anew when it comes back into view.
    ...(refetchInterval && { staleTime: 0 }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    // A refresh asks for every page that is shown, and should not ask more often for that.
    refetchInterval: ({ state }) =>
      refetchInterval ? refetchInterval * (state.data?.pages.length ?? 1) : false,
  });
  // A further page that fails is reported at the end of the list, where it was asked for.
  const error = query.isFetchNextPageError ? null : query.error;
  return (
    <Loaded query={{ ...query, error }} requests={query.data?.pages.length}>
      {({ pages }) => (
        <>
          {children(pages.flatMap(({ data }) => data))}
          {query.isFetchNextPageError && <ErrorNotice error={query.error} />}
          {query.hasNextPage && (
            <Button busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
              Show more
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
