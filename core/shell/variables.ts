const HARMLESS = new Set(
  `NODE_ENV CI DEBUG NO_COLOR FORCE_COLOR COLORTERM TERM TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_TIME
   RUST_BACKTRACE RUST_LOG GOOS GOARCH CGO_ENABLED GO111MODULE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE`.split(
    /\s+/,
  ),
);

/** Setting it changes neither which program runs nor what code that loads. */
export const isHarmless = (name: string, value: string): boolean =>
  HARMLESS.has(name) && /^[\w.,:*=-]*$/.test(value);

/** The shell itself runs or expands its value. */
export const holdsShellCode = (name: string): boolean =>
  /^(?:BASH_ENV|ENV|ZDOTDIR|PROMPT_COMMAND|PS[0-4]|BASH_(?:ALIASES|CMDS|FUNC_.*)|GIT_CONFIG_(?:KEY_\d+|PARAMETERS))$/.test(
    name,
  );

/** Other programs run its value as a command. */
export const holdsCommand = (name: string): boolean =>
  /(?:PAGER|EDITOR|VISUAL|BROWSER|_COMMAND|_EXTERNAL_DIFF)$/.test(name);

/** It decides which program a name stands for, or what that program loads. */
export const steersPrograms = (name: string): boolean =>
  /PATH$|^(?:path|IFS|HOME|(?:OLD)?PWD|SHELL|SHELLOPTS|GLOBIGNORE|EXECIGNORE)$|^(?:LD|DYLD|BASH|GIT|XDG|npm_config)_|OPT(?:S|IONS)?$|^PYTHON(?:HOME|STARTUP)$/.test(
    name,
  ) ||
  holdsShellCode(name) ||
  holdsCommand(name);
