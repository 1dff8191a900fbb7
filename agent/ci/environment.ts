import { MAX_PATH_LENGTH } from "@/core/limits";

type Environment = Record<string, string | undefined>;

function gitHubRun({ GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_RUN_ID }: Environment) {
  if (!GITHUB_SERVER_URL || !GITHUB_REPOSITORY || !GITHUB_RUN_ID) return undefined;
  return `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
}

function webAddress(text: string | undefined): string | undefined {
  const url = text && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.href.length > MAX_PATH_LENGTH)
    return undefined;
  url.username = "";
  url.password = "";
  return url.href;
}

/** The page of the run that this process is part of, in GitHub Actions, GitLab, Buildkite, CircleCI or Jenkins. */
export function runUrlIn(env: Environment): string | undefined {
  const stated = env.COUNTERSIGN_RUN_URL;
  if (stated && !webAddress(stated)) throw new Error("COUNTERSIGN_RUN_URL must be an http or https address.");
  return [
    stated,
    gitHubRun(env),
    env.CI_JOB_URL,
    env.BUILDKITE_BUILD_URL,
    env.CIRCLE_BUILD_URL,
    env.BUILD_URL,
  ]
    .map(webAddress)
    .find(Boolean);
}
