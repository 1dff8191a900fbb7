/** What a well-known program does with the files in its arguments. */
export interface FileProgram {
  /** `list` learns names and sizes only. `remove` takes a folder's contents along. */
  operands: "none" | "list" | "read" | "edit" | "remove" | "copy" | "move";
  /** Its options that take a value. */
  valued?: string;
  /** It knows no abbreviations of long options. */
  fullNames?: boolean;
  /** Options whose value is a file that it reads, and that it writes. */
  reads?: string;
  writes?: string;
  /** Its first operand is a pattern or a program, unless one of these options gives that. */
  patternUnless?: string;
  /** With no operand it looks at the working directory. */
  defaultsToHere?: boolean;
  /** The options with which it changes and starts nothing. Absent if it is never read-only. */
  harmless?: RegExp;
}

const ANY = /^/;
const each = (names: string, program: FileProgram) =>
  names.split(" ").map((name) => [name, program] as const);

const SEARCH = {
  operands: "read",
  patternUnless: "-e -f --regexp --file --files",
  reads: "-f --file --exclude-from --ignore-file",
  defaultsToHere: true,
} as const;
const CONTEXT = "-e -f -m -A -B -C --regexp --file --max-count --after-context --before-context --context";
const TRANSFER = { valued: "-t -S --target-directory --suffix" };

export const FILE_PROGRAMS = new Map<string, FileProgram>([
  ...each(
    "echo true false : pwd whoami id uname sleep seq basename dirname which type tr nproc uptime lsof",
    { operands: "none", harmless: ANY },
  ),
  ["printf", { operands: "none", harmless: /^(?!-v)/ }],
  ["date", { operands: "none", valued: "-d -f -r", reads: "-f -r", harmless: /^-[uRId]$/ }],
  ...each("test [", { operands: "list", harmless: /^(?!-[vR])/ }),
  ...each("cd stat realpath readlink df", { operands: "list", harmless: ANY }),
  ...each("ls du", { operands: "list", defaultsToHere: true, harmless: /^(?!--f|--exclude-f|-X)/ }),
  [
    "tree",
    {
      operands: "list",
      valued: "-L -I -P -o",
      writes: "-o",
      defaultsToHere: true,
      harmless: /^-[adfiFCLIP]$|^--(?:dirsfirst|gitignore)$/,
    },
  ],
  ...each("cat tac nl rev cmp comm paste fold od strings md5sum sha1sum sha256sum shasum cksum wc", {
    operands: "read",
    harmless: /^(?!--f)/,
  }),
  [
    "diff",
    {
      operands: "read",
      valued: "-X -x --from-file --to-file --exclude-from",
      reads: "-X --from-file --to-file --exclude-from",
      harmless: /^(?!-l|--p)/,
    },
  ],
  ...each("head tail", { operands: "read", valued: "-n -c --lines --bytes", harmless: ANY }),
  ["cut", { operands: "read", valued: "-b -c -d -f --delimiter --fields", harmless: ANY }],
  ["file", { operands: "read", harmless: /^-[bi]$|^--mime(?:-type)?$/ }],
  ["uniq", { operands: "read", valued: "-f -s -w", harmless: ANY }],
  [
    "sort",
    {
      operands: "read",
      valued: "-k -t -o -S -T --key --field-separator --output",
      writes: "-o --output",
      harmless: /^-[bdfghMnrRsuVzkt]$|^--(?:key|field-separator|reverse|unique|numeric-sort)$/,
    },
  ],
  ...each("grep egrep fgrep", {
    ...SEARCH,
    valued: `${CONTEXT} -d -D --include --exclude --exclude-dir --exclude-from`,
    harmless: /^(?!-R|--der)/,
  }),
  [
    "rg",
    {
      ...SEARCH,
      valued: `${CONTEXT} -g -t -T -r -j -M -E --glob --iglob --type --type-not --replace --max-depth --ignore-file`,
      fullNames: true,
      harmless: /^(?!--pre|--hostname-bin|--search-zip|-z|--follow|-L)/,
    },
  ],
  [
    "jq",
    {
      operands: "read",
      patternUnless: "-f --from-file",
      harmless: /^-[rcesSCMjnR]$|^--(?:raw-output|compact-output|slurp|sort-keys)$/,
    },
  ],
  [
    "sed",
    {
      operands: "read",
      valued: "-e -f -l --expression --file",
      patternUnless: "-e -f --expression --file",
      reads: "-f --file",
      harmless: /^-[nEr]$/,
    },
  ],
  ...each("awk gawk", { operands: "read", valued: "-F -v -f -i", patternUnless: "-f", reads: "-f" }),
  ...each("less more bat base64 xxd hexdump source .", { operands: "read" }),
  ...each("touch mkdir", { operands: "edit", valued: "-d -m -r -t --mode --date --reference" }),
  ...each("tee truncate shred chmod chown chgrp chattr sponge", { operands: "edit" }),
  ...each("rm rmdir unlink trash", { operands: "remove" }),
  ...each("cp install ln", { operands: "copy", ...TRANSFER }),
  ["rsync", { operands: "copy", valued: "-e --exclude --include" }],
  ["mv", { operands: "move", ...TRANSFER }],
  [
    "curl",
    {
      operands: "none",
      valued: "-o -T -K -d -F -H -X -u --output --upload-file --config",
      reads: "-T -K --upload-file --config",
      writes: "-o --output",
    },
  ],
  [
    "wget",
    {
      operands: "none",
      valued: "-O -i --output-document --post-file",
      reads: "-i --post-file",
      writes: "-O --output-document",
    },
  ],
]);

/** Git's subcommands that only read, and the arguments that keep them so. */
export const READ_ONLY_GIT = new Map<string, RegExp>([
  ...[
    "status",
    "log",
    "diff",
    "show",
    "blame",
    "shortlog",
    "describe",
    "rev-parse",
    "rev-list",
    "ls-files",
    "ls-tree",
    "merge-base",
  ].map(
    (name) =>
      [
        name,
        /^(?!--(?:ou|ext|text[c]|no-ind|con|show-s|h|exclude-[fp]|ignore-revs-|pathspec-f|resolve)|-[a-zA-Z]*[OX])/,
      ] as const,
  ),
  ["branch", /^(?:-[arv]+|--(?:all|list|remotes|show-current|verbose))$/],
  ["remote", /^(?:-v|--verbose)$/],
  ["tag", /^(?:-l|--list)$/],
]);
