"use client";

import { api } from "@/components/api";
import { Field, Input } from "@/components/ui/field";
import { EmailField } from "./fields";
import { SubmitForm } from "./submit-form";

export function SignInForm({ next }: { next: string }) {
  return (
    <SubmitForm
      submit="Sign in"
      action={(fields) => api("POST", "/auth/sign-in", fields).then(() => location.replace(next))}
    >
      <EmailField />
      <Field label="Password">
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
    </SubmitForm>
  );
}
