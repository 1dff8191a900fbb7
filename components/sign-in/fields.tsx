import { Field, Input } from "@/components/ui/field";
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from "@/core/password";

export function EmailField({ fixed }: { fixed?: string | null }) {
  return (
    <Field label="Email">
      <Input
        name="email"
        type="email"
        autoComplete="username"
        required
        defaultValue={fixed ?? ""}
        readOnly={Boolean(fixed)}
      />
    </Field>
  );
}

export function NewPasswordField({ label = "Password", name = "password" }) {
  return (
    <Field label={label} hint={`${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`}>
      <Input
        name={name}
        type="password"
        autoComplete="new-password"
        required
        minLength={MIN_PASSWORD_LENGTH}
      />
    </Field>
  );
}
