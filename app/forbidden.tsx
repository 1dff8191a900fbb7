import { DeadEnd } from "@/components/shell/dead-end";

export default function Forbidden() {
  return (
    <DeadEnd title="Not allowed">Your role does not include this page. An admin can change that.</DeadEnd>
  );
}
