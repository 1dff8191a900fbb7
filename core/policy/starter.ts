/** A cautious first policy, for an admin to read and change before it applies. */
export const STARTER_POLICY = `# Deny beats ask, and ask beats allow. Anything else that an agent asks about goes to a person.
mode: default

permissions:
  # These run without asking, also outside an agent's sandbox.
  allow:
    # Looking at the repository
    - Bash(git status *)
    - Bash(git diff)
    - Bash(git diff --staged)
    - Bash(git diff --stat)
    - Bash(git log --oneline)
    - Bash(gh pr list *)
    - Bash(gh pr view *)
    - Bash(gh pr checks *)
    # Tests and builds run the project's own code, which an agent can edit. Keep those that you use.
    - Bash(npm test *)
    - Bash(npm run build)
    - Bash(npm run lint)
    - Bash(pytest *)
    - Bash(cargo check *)
    - Bash(cargo test *)
    - Bash(go vet ./...)
    - Bash(go test ./...)

  # These wait for a person in every mode, even where a developer's own settings allow them.
  ask:
    - Bash(git push *)
    - Bash(git reset *--hard*)
    - Bash(git clean *)
    - Bash(gh pr merge *)
    - Bash(npm publish *)
    - Bash(cargo publish *)
    - Bash(docker push *)
    - Bash(kubectl apply *)
    - Bash(kubectl delete *)
    - Bash(terraform apply *)
    - Bash(terraform destroy *)
    - Bash(sudo *)
    - Edit(/.github/workflows/**)

  # These are refused, and the agent is told which rule refused it.
  deny:
    - Read(.env)
    - Read(.env.local)
    - Read(.env.production)
    - Read(~/.ssh/**)
    - Read(~/.aws/**)
    - Read(~/.kube/config)

# Codex's syntax works too, and binds every agent.
execpolicy: |
  prefix_rule(
      pattern = ["git", "push", ["--force", "-f"]],
      decision = "forbidden",
      justification = "Use --force-with-lease, which keeps other people's commits",
      match = ["git push --force origin main"],
      not_match = ["git push --force-with-lease"],
  )

# Some commands deserve two people, neither of them the machine's owner:
# reviews:
#   - match: ["Bash(terraform destroy *)"]
#     approvals: 2
#     excludeOwner: true
`;
