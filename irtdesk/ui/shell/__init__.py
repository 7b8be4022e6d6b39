"""What surrounds the pages: menus, toolbar, sidebar, status bar and start page."""
