// With `node --import`, the command line checks its arguments as usual and then does nothing.
import { Command } from "commander";

const { action } = Command.prototype;
Command.prototype.action = function () {
  return action.call(this, () => {});
};
