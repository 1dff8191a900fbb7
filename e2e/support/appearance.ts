import AxeBuilder from "@axe-core/playwright";
import { expect, type Page, type TestInfo } from "@playwright/test";

/** Looks again if it must: while Next.js refreshes a page, its title is gone for a moment. */
export const expectAccessible = (page: Page) =>
  expect
    .poll(async () => (await new AxeBuilder({ page }).analyze()).violations, { timeout: 60_000 })
    .toEqual([]);

/** On a phone and a desktop, in both themes: nothing spills sideways and axe finds nothing. Keeps a screenshot of each. */
export async function expectSound(page: Page, testInfo: TestInfo, name: string) {
  for (const width of [390, 1280]) {
    for (const colorScheme of ["light", "dark"] as const) {
      await page.setViewportSize({ width, height: 844 });
      await page.emulateMedia({ colorScheme });
      const spills = await page
        .locator("html, main .overflow-hidden")
        .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).length);
      expect(spills, `${name} at ${width} px is no wider than its box`).toBe(0);
      await expectAccessible(page);
      await page.screenshot({
        path: testInfo.outputPath(`${name}-${width}-${colorScheme}.png`),
        fullPage: true,
      });
    }
  }
}
