#set page(header: align(center, text(fill: rgb("#a4161a"), strong[Staff copy: do not publish])))
