import { type Command, InvalidArgumentError, Option } from "commander";

const HIGHEST_PORT = 65_535;

export function registerServeCommand(program: Command): void {
  program
    .command("serve")
    .description("run the server, on DATABASE_URL or else on a private Postgres in the data directory")
    .addOption(
      new Option("--port <number>", "port to listen on; 0 picks a free one")
        .env("COUNTERSIGN_PORT")
        .default(4870)
        .argParser(parsePort),
    )
    .addOption(
      new Option("--host <address>", "address to listen on; 0.0.0.0 admits other machines")
        .env("COUNTERSIGN_HOST")
        .default("127.0.0.1")
        .argParser(parseNonEmpty),
    )
    .option("--data-dir <dir>", "where the database and keys are kept", parseNonEmpty)
    .addOption(
      new Option("--public-url <url>", "the address that people and agents use, if it differs")
        .env("COUNTERSIGN_PUBLIC_URL")
        .argParser(parseOrigin),
    )
    .addHelpText("after", "\nExample:\n  countersign serve --public-url https://countersign.example.com")
    .action(async (options) => (await import("./commands/serve")).runServer(options));
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= HIGHEST_PORT) return Number(text);
  throw new InvalidArgumentError(`Give a number from 0 to ${HIGHEST_PORT}.`);
}

/** An unset shell variable must not come to mean "every address" or "the current directory". */
function parseNonEmpty(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError("It is empty.");
}

function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError(
    "Give a scheme and host with no path, such as https://countersign.example.com.",
  );
}
