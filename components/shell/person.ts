import { createContext, use } from "react";
import type { Person } from "@/core/wire/principal";

export const PersonContext = createContext<Person | undefined>(undefined);

/** The signed-in person, for client components inside the shell. */
export function usePerson(): Person {
  const person = use(PersonContext);
  if (!person) throw new Error("usePerson is only for components inside the shell.");
  return person;
}
