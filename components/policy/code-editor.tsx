// biome-ignore-all lint/suspicious/noArrayIndexKey: a line is known by its number
import { clsx } from "clsx";
import { memo, type Ref } from "react";
import type { Checked } from "@/core/wire/policy";

const PLACEHOLDER = `permissions:
  allow:
    - Bash(npm test *)
  ask:
    - Bash(git push *)
  deny:
    - Read(.env)`;

const wrapping = "whitespace-pre-wrap wrap-anywhere [tab-size:2]";

const Backdrop = memo(function Backdrop(props: { number: number; text: string; look?: string }) {
  return (
    <div className={clsx("flex min-h-lh pr-3", props.look)}>
      <span
        data-text={props.number}
        className="gutter w-11 pr-2.5 text-right text-[11px]/6 md:text-[11px]/5"
      />
      <span className={clsx("invisible min-w-0 flex-1", wrapping)}>{props.text}</span>
    </div>
  );
});

interface Props {
  ref: Ref<HTMLTextAreaElement>;
  text: string;
  checked: Checked | undefined;
  readOnly: boolean;
  onChange(text: string): void;
}

/**
 * A plain text area, which phones and screen readers handle well. An unseen copy of its text lies behind it
 * and wraps alike, to place the line numbers and tints.
 */
export function CodeEditor({ ref, text, checked, readOnly, onChange }: Props) {
  const looks = new Map([
    ...(checked?.warnings ?? []).map(({ line }) => [line, "bg-warning-soft"] as const),
    ...(checked?.errors ?? []).map(({ line }) => [line, "bg-danger-soft"] as const),
  ]);
  return (
    <div className="max-h-[55dvh] overflow-y-auto rounded-lg border border-edge bg-surface outline-accent has-focus-visible:outline-2">
      <div className="relative min-h-52 py-2 font-mono text-base/6 md:text-[13px]/5">
        <div aria-hidden>
          {text.split("\n").map((line, index) => (
            <Backdrop key={index} number={index + 1} text={line} look={looks.get(index + 1)} />
          ))}
        </div>
        <textarea
          ref={ref}
          aria-label="Policy"
          aria-invalid={Boolean(checked?.errors.length)}
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          readOnly={readOnly}
          placeholder={readOnly ? "No rules here." : PLACEHOLDER}
          value={text}
          onChange={(event) => onChange(event.target.value)}
          className={clsx(
            "absolute inset-0 size-full resize-none overflow-hidden py-2 pr-3 pl-11 outline-none placeholder:text-muted/70",
            wrapping,
          )}
        />
      </div>
    </div>
  );
}

export function goToLine(editor: HTMLTextAreaElement, line: number): void {
  const lines = editor.value.split("\n", line);
  const end = lines.join("\n").length;
  editor.focus({ preventScroll: true });
  editor.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
  editor.previousElementSibling?.children[line - 1]?.scrollIntoView({ block: "center" });
}
