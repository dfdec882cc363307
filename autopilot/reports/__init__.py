"""Pictures of what happens: the dashboard, HTML reports, plots and video."""
