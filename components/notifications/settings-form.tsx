import { type ReactNode, useState } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useSubmit } from "@/components/ui/use-action";

interface Props {
  path: string;
  read(fields: FormData): unknown;
  children: ReactNode;
}

export function SettingsForm({ path, read, children }: Props) {
  const [saved, setSaved] = useState(false);
  const { onSubmit, pending, error } = useSubmit(async (fields) => {
    await api("PUT", path, read(fields));
    setSaved(true);
  });
  return (
    <form method="post" onSubmit={onSubmit} onChange={() => setSaved(false)} className="space-y-4">
      {children}
      <Notice tone="danger">{error}</Notice>
      <div className="flex items-center gap-3">
        <Button type="submit" disabled={pending}>
          Save
        </Button>
        <span role="status" className="text-success">
          {saved && "Saved"}
        </span>
      </div>
    </form>
  );
}

export function SecondsField(props: { name: string; label: string; hint?: string; seconds: number }) {
  return (
    <Field label={props.label} hint={props.hint}>
      <div className="flex items-center gap-2">
        <Input
          name={props.name}
          type="number"
          min={0}
          step="any"
          required
          defaultValue={props.seconds}
          className="max-w-24"
        />
        <span className="text-muted">seconds</span>
      </div>
    </Field>
  );
}
