import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { markHidden } from "@/core/card/marks";
import type { Answer } from "@/core/wire/answer";
import { Marked } from "../marked";

export interface Sending {
  send(answer: Answer): void;
}

export const AgentText = ({ text }: { text: string }) => <Marked text={markHidden(text)} />;

interface FormProps {
  action: string;
  ready?: boolean;
  onSubmit(values: FormData): void;
  children: ReactNode;
}

export function Form({ action, ready = true, onSubmit, children }: FormProps) {
  return (
    <form
      className="space-y-5 wrap-anywhere"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new FormData(event.currentTarget));
      }}
    >
      {children}
      <Button type="submit" variant="primary" size="large" className="w-full" disabled={!ready}>
        {action}
      </Button>
    </form>
  );
}

export function Group({ legend, children }: { legend: string; children: ReactNode }) {
  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="font-medium">
        <AgentText text={legend} />
      </legend>
      {children}
    </fieldset>
  );
}

interface ChoiceProps extends ComponentProps<"input"> {
  type: "radio" | "checkbox";
  label: string;
  description?: string;
}

export function Choice({ label, description, ...rest }: ChoiceProps) {
  return (
    <label className="flex min-h-11 cursor-pointer items-center gap-3 rounded-lg border border-edge px-3 py-2 has-checked:border-ink has-checked:bg-sunken has-disabled:opacity-60">
      <input className="size-4.5 shrink-0 accent-ink" {...rest} />
      <span className="min-w-0">
        <AgentText text={label} />
        {description && (
          <span className="block text-[13px] text-muted">
            <AgentText text={description} />
          </span>
        )}
      </span>
    </label>
  );
}
