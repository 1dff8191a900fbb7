import { type SyntheticEvent, useState } from "react";

/** Runs something that can fail, and keeps what a page shows meanwhile and afterwards. */
export function useAction<Arguments extends unknown[]>(action: (...args: Arguments) => unknown) {
  const [pending, setPending] = useState(false);
  const [error, setError] = useState<string>();

  async function run(...args: Arguments): Promise<void> {
    setPending(true);
    setError(undefined);
    try {
      await action(...args);
    } catch (failure) {
      setError(failure instanceof Error ? failure.message : String(failure));
    } finally {
      setPending(false);
    }
  }

  return { run, pending, error };
}

/** For `<form method="post" onSubmit={onSubmit}>`. What was typed stays when the action fails. */
export function useSubmit(action: (fields: FormData, form: HTMLFormElement) => unknown) {
  const { run, pending, error } = useAction(action);

  function onSubmit(event: SyntheticEvent<HTMLFormElement, SubmitEvent>) {
    event.preventDefault();
    const form = event.currentTarget;
    if (!pending) run(new FormData(form, event.nativeEvent.submitter), form);
  }

  return { onSubmit, pending, error };
}
