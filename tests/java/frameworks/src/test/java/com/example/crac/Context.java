package com.example.crac;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** As in jdk.crac, which holds resources weakly too. */
public final class Context<R extends Resource> {
  private final List<WeakReference<R>> registered = new ArrayList<>();

  /** Adds a resource. */
  public void register(R resource) {
    registered.add(new WeakReference<>(resource));
  }

  List<R> resources() {
    return registered.stream().map(WeakReference::get).filter(Objects::nonNull).toList();
  }
}
