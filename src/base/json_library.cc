// Boost.JSON's own code, compiled once, so that Boost is needed only as headers.
#include <boost/json/src.hpp>
