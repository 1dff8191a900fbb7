/** No sandbox could be set up, so nothing ran. The message says what to do about it. */
export class NoSandbox extends Error {}

export const INSTALL_ADVICE =
  "Install bubblewrap (apt-get install bubblewrap, or dnf install bubblewrap), and let it create user namespaces.";

export const UNSUPPORTED = "Sandboxes need Linux or macOS. On Windows, use WSL 2.";
