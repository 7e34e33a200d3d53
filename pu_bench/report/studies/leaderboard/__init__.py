"""A board: every method's mean rank, and which differences are more than chance.

Any experiment can have this report. `board` chooses the runs, as `report.entrants` defines them, and
applies `report.ranks` and `report.significance` to them. The other modules say,
tabulate and draw the result, and `page` puts it in order.
"""
