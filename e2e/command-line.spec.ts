import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { packageRoot } from "@/server/package-root";
import { countersignPath } from "./support/server";

const countersign = (...args) =>
  spawnSync(process.execPath, [countersignPath, ...args], { env: {}, encoding: "utf8" });

/** The help of each command that has no subcommands, by its name. */
function helpOfCommands(words) {
  const help = countersign(...words, "--help").stdout;
  const listing = /^Commands:\n(.*?)(\n\n|$(?!\n))/ms.exec(help)?.[1];
  if (!listing) return [[words.join(" "), help]];
  const names = listing.match(/(?<=^ {2})[a-z-]+/gm).filter((name) => name !== "help");
  return names.flatMap((name) => helpOfCommands([...words, name]));
}

test("every command's help has an example of it", () => {
  const commands = helpOfCommands([]);

  expect(commands.map(([name]) => name)).toEqual(expect.arrayContaining(["serve", "ask", "admin token"]));
  for (const [name, help] of commands)
    expect.soft(help).toMatch(new RegExp(`Examples?:.*countersign ${name}`, "s"));
});

test("--version is the package's, and a mistyped command exits 2 with a suggestion", () => {
  const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));

  expect(countersign("--version")).toMatchObject({ status: 0, stdout: `${version}\n` });
  expect(countersign("serv")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Did you mean serve?"),
  });
});
