"""Follows links, and waits for the next page's scripts: its controls show before they work."""


def follow(link, **options):
    with link.page.expect_navigation(wait_until="domcontentloaded", **options):
        link.click(**options)


def go(page, tab):
    follow(page.get_by_role("navigation", name="Project").get_by_role("link", name=tab))
