import { SearchX } from "lucide-react";
import type { ComponentProps } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Input } from "@/components/ui/field";
import { List } from "@/components/ui/list";
import { ListQuery } from "@/core/wire/accounts";

const NOTHING_FOUND = { icon: SearchX, title: "Nothing found", description: "Try part of a name." };

/** What a page's address asks for. One that makes no sense asks for the first page. */
export const listQueryOf = (searchParams: unknown): ListQuery =>
  ListQuery.safeParse(searchParams).data ?? ListQuery.parse({});

export const queryString = ({ q, page }: Pick<ListQuery, "q" | "page">) =>
  new URLSearchParams({ q, page: String(page) });

interface Props extends ComponentProps<typeof List> {
  label: string;
  /** What the search looks at. */
  searches: string;
  query: ListQuery;
  hasMore: boolean;
}

/** One page of a list, with a search once there is more than one. */
export function SearchedList({ searches, query: { q, page }, hasMore, empty, ...list }: Props) {
  const isNarrowed = q !== "" || page > 1;
  return (
    <>
      {(isNarrowed || hasMore) && (
        <form className="mb-3 flex gap-2">
          <Input
            type="search"
            name="q"
            defaultValue={q}
            aria-label={searches}
            placeholder={searches}
            maxLength={200}
          />
          <Button type="submit">Search</Button>
        </form>
      )}
      <List {...list} empty={isNarrowed ? NOTHING_FOUND : empty} />
      {hasMore && (
        <ButtonLink href={`?${queryString({ q, page: page + 1 })}`} className="mt-3 w-full">
          More {list.label.toLowerCase()}
        </ButtonLink>
      )}
    </>
  );
}
