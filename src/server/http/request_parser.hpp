#pragma once

#include <boost/beast/core/flat_buffer.hpp>

#include <memory>

#include "server/http/problem.hpp"
#include "server/http/request.hpp"

namespace firn::server {

/// Reads one request after another from a stream of bytes.
class RequestParser {
 public:
  enum class Progress {
    incomplete,
    awaits_continue,  ///< Incomplete, and the client wants "100 Continue". Said once a request.
    complete,
    refused,  ///< The stream cannot be read any further.
  };

  RequestParser();
  ~RequestParser();

  /// Consumes what it can of `input`, up to the end of one request. What it leaves of an
  /// incomplete one is shorter than limits::header_bytes.
  Progress parse(boost::beast::flat_buffer& input);
  /// Whether part of a request has been consumed.
  bool begun() const;
  void reset();

  /// Valid from `complete` until the next parse().
  const HttpRequest& request() const { return request_; }
  /// Valid after `refused`.
  const Problem& problem() const { return problem_; }

 private:
  class Message;
  struct Storage;

  Progress refuse(Problem problem);
  Progress refuse_size(bool of_header);

  std::unique_ptr<Storage> storage_;
  HttpRequest request_;
  Problem problem_;
};

}  // namespace firn::server
