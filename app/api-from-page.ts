import { headers } from "next/headers";
import { forbidden, notFound, redirect } from "next/navigation";
import { cache } from "react";
import { can, type Permission } from "@/core/access";
import type { ProblemDocument } from "@/core/problem";
import { signInPath } from "@/core/return-path";
import type { Person } from "@/core/wire/principal";
import { pageHost } from "@/server/accessor";

async function redirectToSignIn(): Promise<never> {
  redirect(signInPath((await headers()).get("x-page-path") ?? "/"));
}

/** Reads from the API with the visitor's own rights. `path` is below `/api/v1`. */
export async function apiFromPage<Result>(path: string): Promise<Result> {
  const cookie = (await headers()).get("cookie") ?? "";
  const response = await pageHost().get(path, cookie);
  if (response.ok) return response.json();
  if (response.status === 401) return redirectToSignIn();
  if (response.status === 403) forbidden();
  if (response.status === 404) notFound();
  const problem: ProblemDocument = await response.json();
  throw new Error(`GET ${path}: ${problem.detail}`);
}

const signedIn = cache(() => apiFromPage<Person>("/me"));

/** The signed-in person. Anyone without the permission gets the "Not allowed" page. */
export async function visitor(permission: Permission = "read"): Promise<Person> {
  const person = await signedIn();
  if (!can(person, permission)) forbidden();
  return person;
}
