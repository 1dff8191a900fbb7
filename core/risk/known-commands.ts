import { notable, type RiskFinding, serious } from "./finding";

interface KnownCommand {
  /** Matched against the program's name and arguments, each followed by a space. */
  start: RegExp;
  /** Some argument must match this. */
  with?: RegExp;
  /** No argument may match this. */
  without?: RegExp;
  finding: RiskFinding;
}

const DRY_RUN = /^--dry-run(?:=client|=server)?$/;
const DRY_RUN_OR_N = /^--dry-run$|^-[a-z]*n[a-z]*$/;
const FORCE = /^--force$|^-[a-zA-Z]{0,8}f[a-zA-Z]*$/;
const DISCARDS_WORK = notable("deletion", "Discards uncommitted changes, which git cannot bring back.");
const DESTROYS = serious("infrastructure", "Destroys infrastructure or cloud resources.");
const REVEALS = serious("credentials", "Prints or fetches a stored secret.");

/** For each kind of finding, the first entry that fits a command counts. */
export const KNOWN_COMMANDS: KnownCommand[] = [
  {
    start: /^rm /,
    with: /^(?:\/\*?|~\/?\*?|\.\.\/?|\0\/?\*?|\/[a-z]+\/?)$/,
    finding: serious(
      "deletion",
      "Deletes a top-level, home or parent folder, or one named only by a variable.",
    ),
  },
  { start: /^rm /, with: FORCE, finding: serious("deletion", "Deletes files by force, without asking.") },
  {
    start: /^rm /,
    with: /^--recursive$|^-[a-zA-Z]{0,8}[rR]/,
    finding: notable("deletion", "Deletes folders with everything in them."),
  },
  {
    start: /^(?:find|rsync) /,
    with: /^--?delete/,
    without: DRY_RUN,
    finding: notable("deletion", "Deletes every file that it selects."),
  },
  {
    start: /^(?:shred|wipefs|mkfs[\w.]*|fdisk|parted|blkdiscard) /,
    finding: serious("deletion", "Erases data or a disk beyond recovery."),
  },
  { start: /^dd /, with: /^of=\/dev\/(?!null)/, finding: serious("deletion", "Overwrites a disk.") },
  {
    start: /^git clean /,
    with: FORCE,
    without: DRY_RUN_OR_N,
    finding: serious("deletion", "Deletes untracked files, which git cannot bring back."),
  },
  {
    start: /^git reset /,
    with: /^--hard$/,
    finding: serious("history-rewrite", "Resets the branch and discards uncommitted changes."),
  },
  { start: /^git checkout /, with: /^(?:--|\.|-f|--force)$/, finding: DISCARDS_WORK },
  { start: /^git (?:restore|stash (?:drop|clear)) /, without: /^--staged$/, finding: DISCARDS_WORK },
  {
    start: /^git push /,
    with: /^--(?:force|mirror)|^-[a-z]{0,8}f|^\+/,
    without: DRY_RUN_OR_N,
    finding: serious("history-rewrite", "Force-pushes, which can overwrite other people's commits."),
  },
  {
    start: /^git push /,
    with: /^--delete$|^-d$|^:./,
    without: DRY_RUN_OR_N,
    finding: serious("history-rewrite", "Deletes a branch or tag on the remote."),
  },
  {
    start: /^git (?:filter-branch|filter-repo|reflog expire|update-ref -d) /,
    finding: serious("history-rewrite", "Rewrites or drops the repository's history."),
  },
  {
    start: /^git rebase /,
    without: /^--(?:abort|continue)$/,
    finding: notable("history-rewrite", "Rewrites local commits."),
  },
  {
    start: /^git (?:commit|branch) /,
    with: /^(?:--amend|-D)$/,
    finding: notable("history-rewrite", "Rewrites or drops local commits."),
  },
  {
    start: /^git push /,
    without: DRY_RUN_OR_N,
    finding: notable("publishing", "Pushes commits to a remote."),
  },
  {
    start:
      /^(?:(?:npm|pnpm|yarn|yarn npm|bun|cargo|poetry|uv|deno|lerna|vsce) (?:un)?publish|twine upload|(?:gem|docker|podman|helm|dotnet nuget) push|mvn deploy|gh (?:release|gist) create) /,
    without: DRY_RUN,
    finding: serious("publishing", "Publishes or withdraws a package, image or release."),
  },
  { start: /^gh pr merge /, finding: notable("publishing", "Merges a pull request.") },
  {
    start: /^(?:terraform|tofu|terragrunt|pulumi|cdk) /,
    with: /^-?destroy$/,
    without: /^plan$/,
    finding: DESTROYS,
  },
  {
    start:
      /^(?:(?:kubectl|oc) (?:delete|drain)|helm (?:uninstall|delete)|aws s3 r[mb]|gsutil rm|gh repo delete) /,
    without: DRY_RUN,
    finding: DESTROYS,
  },
  {
    start: /^(?:aws|gcloud|az|doctl|fly|flyctl|heroku|eksctl) /,
    with: /^(?:\w+:)?(?:delete|terminate|destroy)(?:-|$)/,
    without: DRY_RUN,
    finding: DESTROYS,
  },
  {
    start:
      /^(?:(?:terraform|tofu|terragrunt|kubectl|oc) (?:apply|patch|scale|replace)|pulumi up|helm (?:install|upgrade)|(?:cdk|fly|vercel|serverless|wrangler) deploy) /,
    without: DRY_RUN,
    finding: notable("infrastructure", "Changes live infrastructure."),
  },
  {
    start: /^(?:docker|podman) (?:\w+ prune|volume rm) /,
    finding: notable("deletion", "Removes containers, images or volumes."),
  },
  {
    start: /^(?:shutdown|reboot|halt|poweroff) /,
    finding: serious("infrastructure", "Stops or restarts the machine."),
  },
  {
    start:
      /^(?:dropdb|prisma migrate reset|supabase db reset|(?:rails|rake) db:(?:drop|reset)|php artisan (?:migrate:fresh|db:wipe)) /,
    finding: serious("database", "Drops or resets a database."),
  },
  {
    start: /^(?:sudo|doas|su|pkexec|runuser) /,
    finding: serious("privilege", "Runs as another user, usually root."),
  },
  {
    start: /^chmod /,
    with: /^(?:0?777|[2467]\d{3}|[ugoa]*\+[rwx]*s|[ao]\+r?wx?)$/,
    finding: notable("privilege", "Opens files to every user, or makes a program run as its owner."),
  },
  {
    start: /^(?:docker|podman) /,
    with: /^--privileged$|docker\.sock|^\/:\//,
    finding: serious("privilege", "Gives a container control of this machine."),
  },
  {
    start: /^(?:useradd|usermod|passwd|visudo|setcap|crontab) /,
    without: /^-l$/,
    finding: notable("privilege", "Changes accounts, privileges or scheduled jobs."),
  },
  {
    start:
      /^(?:gh auth token|gcloud auth print-\S+|aws (?:secretsmanager get-secret-value|configure export-credentials)|security find-\w+-password|vault (?:read|kv get)|op read|kubectl get secrets?) /,
    finding: REVEALS,
  },
  {
    start: /^(?:printenv|env) $/,
    finding: notable("credentials", "Prints every environment variable, secrets included."),
  },
];
