"""The HTML report: its template, its styles and scripts, and what joins them."""
