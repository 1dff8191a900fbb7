import { DeadEnd } from "@/components/shell/dead-end";

export default function NotFound() {
  return (
    <DeadEnd title="Not found">There is nothing at this address, or it belongs to another team.</DeadEnd>
  );
}
