/**
 * Compact JSON holds no newline, so a column of it can travel as one parameter with no escaping.
 * SQL takes it apart with `string_to_array($n, E'\n')`.
 */
export const jsonLines = (texts: string[]): string => texts.join("\n");
