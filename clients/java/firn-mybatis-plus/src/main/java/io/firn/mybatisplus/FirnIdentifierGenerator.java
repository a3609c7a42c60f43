package io.firn.mybatisplus;

import com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator;
import io.firn.Firn;

/** Fills each {@code @TableId(type = IdType.ASSIGN_ID)} with a firn id. */
public final class FirnIdentifierGenerator implements IdentifierGenerator {
  private final Firn firn;

  /** The caller still owns {@code firn}, and closes it. */
  public FirnIdentifierGenerator(Firn firn) {
    this.firn = firn;
  }

  @Override
  public Long nextId(Object entity) {
    return firn.nextId();
  }
}
