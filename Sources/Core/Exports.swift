@_exported import ErrandHTTP
