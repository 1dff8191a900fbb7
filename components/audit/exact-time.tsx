/** In UTC, as the log and the filters have it. */
export function ExactTime({ time }: { time: string }) {
  return (
    <time dateTime={time} className="whitespace-nowrap tabular-nums">
      {time.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC")}
    </time>
  );
}
