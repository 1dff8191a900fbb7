import { awaitsPeople, type Card, type Inbox, type Standing, type Summary, withNews } from "@/core/card/card";

const ANSWERED_KEPT = 5;

interface InboxState {
  /** In the order in which they appeared. One that somebody else has ended stays until it is put away. */
  queue: Summary[];
  /** Latest first. */
  answered: Summary[];
}

export type InboxEvent =
  | { type: "loaded"; inbox: Inbox }
  | { type: "arrived"; card: Card }
  | { type: "changed"; news: Standing[] }
  | { type: "put-away"; ids: string[] };

const byId = <Item extends Standing>(items: Item[]) => new Map(items.map((item) => [item.id, item]));

function update(requests: Summary[], news: Map<string, Standing>): Summary[] {
  if (!requests.some(({ id }) => news.has(id))) return requests;
  return requests.map((known) => {
    const latest = news.get(known.id);
    return latest ? withNews(known, latest) : known;
  });
}

/** What is on the screen keeps its place, and anything new goes after it. */
function load(state: InboxState, { waiting, cards }: Inbox): InboxState {
  const fresh = byId([...waiting, ...cards]);
  const known = byId([...state.queue, ...state.answered]);
  const kept = state.queue.filter((request) => fresh.has(request.id) || !awaitsPeople(request));
  const added = [...fresh.values()].filter(({ id }) => !known.has(id));
  return { ...state, queue: [...update(kept, fresh), ...added] };
}

function change(state: InboxState, news: Standing[]): InboxState {
  const queue = update(state.queue, byId(news));
  const answered = update(state.answered, byId(news));
  return queue === state.queue && answered === state.answered ? state : { queue, answered };
}

function putAway({ queue, answered }: InboxState, ids: string[]): InboxState {
  const leaves = (request: Summary) => ids.includes(request.id) && !awaitsPeople(request);
  return {
    queue: queue.filter((request) => !leaves(request)),
    answered: [...queue.filter(leaves), ...answered].slice(0, ANSWERED_KEPT),
  };
}

export function reduceInbox(state: InboxState, event: InboxEvent): InboxState {
  switch (event.type) {
    case "loaded":
      return load(state, event.inbox);
    case "arrived": {
      const known = [...state.queue, ...state.answered].some(({ id }) => id === event.card.id);
      return known ? change(state, [event.card]) : { ...state, queue: [...state.queue, event.card] };
    }
    case "changed":
      return change(state, event.news);
    case "put-away":
      return putAway(state, event.ids);
  }
}

export const initialState = (inbox: Inbox): InboxState => load({ queue: [], answered: [] }, inbox);
