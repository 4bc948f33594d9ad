def html_report(r):
    pass
