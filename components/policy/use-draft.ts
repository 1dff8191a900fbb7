import { useEffect, useState } from "react";
import type { PolicyDocument } from "@/core/wire/policy";
import { scoped } from "./address";
import { type Draft, draftOf, isChanged } from "./draft";

/** Unsaved work is kept in the tab, so it outlives a reload, a look at another page and a lapsed sign-in. */
export function useDraft(saved: PolicyDocument, personId: string): [Draft, (draft: Draft) => void] {
  const key = scoped(`policy-draft/${personId}`, saved.scope);
  const [draft, setDraft] = useState(() => draftOf(saved));

  useEffect(() => {
    const kept = sessionStorage.getItem(key);
    if (kept) setDraft(JSON.parse(kept));
  }, [key]);

  function update(next: Draft) {
    setDraft(next);
    if (isChanged(next)) sessionStorage.setItem(key, JSON.stringify(next));
    else sessionStorage.removeItem(key);
  }
  return [draft, update];
}
