package io.firn.hibernate;

import io.firn.Firn;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.EnumSet;
import org.hibernate.HibernateException;
import org.hibernate.MappingException;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.AnnotationBasedGenerator;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.GeneratorCreationContext;

/** What {@link FirnId} stands for. It uses only what is the same in Hibernate 6 and 7. */
public final class FirnIdGenerator
    implements BeforeExecutionGenerator, AnnotationBasedGenerator<FirnId> {
  /** The Hibernate property whose value is the {@link Firn} to use. The starter sets it. */
  public static final String PROPERTY = "firn.generator";

  private static final long serialVersionUID = 1;

  private transient volatile Firn firn;

  /** Hibernate calls this. */
  public FirnIdGenerator() {}

  @Override
  public void initialize(FirnId annotation, Member member, GeneratorCreationContext context) {
    Class<?> type =
        member instanceof Field field ? field.getType() : ((Method) member).getReturnType();
    // The type variable of a base class, as in Spring Data's, shows here as Object or Serializable.
    if (type != long.class && !type.isAssignableFrom(Long.class)) {
      throw new MappingException("@FirnId needs a Long or a long, and cannot fill " + member);
    }
  }

  @Override
  public Object generate(
      SharedSessionContractImplementor session, Object owner, Object current, EventType event) {
    if (current instanceof Long taken && taken != 0) {
      return taken;
    }
    if (firn == null) {
      if (!(session.getFactory().getProperties().get(PROPERTY) instanceof Firn given)) {
        throw new HibernateException(
            "@FirnId has no generator: set the Hibernate property " + PROPERTY + " to a Firn");
      }
      firn = given;
    }
    return firn.nextId();
  }

  @Override
  public boolean allowAssignedIdentifiers() {
    return true;
  }

  @Override
  public EnumSet<EventType> getEventTypes() {
    return EnumSet.of(EventType.INSERT);
  }
}
