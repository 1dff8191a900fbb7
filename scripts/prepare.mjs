// npm runs this when it packs the package, as it does to install it from git. It also runs it after installing
// a clone's own dependencies, where nobody has asked for a build and the build tools may have been left out.

const { npm_command: command = "", npm_config_local_prefix: project } = process.env;
const isBeingPacked = project !== process.cwd() || ["pack", "publish"].includes(command);

if (isBeingPacked) {
  const [{ fail }, { build }] = await Promise.all([import("./steps.mjs"), import("./targets.mjs")]);
  await build().catch(fail);
}
