@_exported import ErrandCore
@_exported import ErrandFeatures
@_exported import ErrandHTTP
@_exported import ErrandReflection
@_exported import ErrandSerializers
@_exported import ErrandTransport

// On Linux this would bring in FoundationNetworking, which breaks static linking.
#if !os(Linux)
@_exported import ErrandURLSession
#endif
