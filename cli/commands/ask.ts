export async function ask(_options: unknown): Promise<void> {
  throw new Error("not built yet");
}
